package main

import (
	"os"
	"os/exec"
	"runtime"
)

// openBrowser tries to show a page. The link has been printed, so a failure costs nothing.
func openBrowser(link string) {
	var open *exec.Cmd
	switch {
	case runtime.GOOS == "darwin":
		open = exec.Command("open", link)
	case runtime.GOOS == "windows":
		open = exec.Command("rundll32", "url.dll,FileProtocolHandler", link)
	case os.Getenv("DISPLAY") != "" || os.Getenv("WAYLAND_DISPLAY") != "":
		open = exec.Command("xdg-open", link)
	default:
		return
	}
	go func() { _ = open.Run() }()
}
