package main

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
)

func TestLinkNeverComparesRowsOfOneTable(t *testing.T) {
	d := newDesk(t, 0)
	first, second := "id,text\n", "sku,TEXT,stock\n"
	for row := range 12 {
		first += fmt.Sprintf("%d,%c widget\n", row, 'a'+row)
		second += fmt.Sprintf("%d,%c gadget,%d\n", row, 'l'-row, row)
	}
	d.write("shop.csv", first)
	d.write("depot.csv", second)
	link := []string{"link", "shop.csv", "depot.csv", d.program("log", "fine")}
	d.akin(0, append(link, "--out=out.csv")...).says("24 items in 12 clusters", "Only one table has: stock")
	for _, pair := range d.lines("log") {
		if !strings.HasPrefix(pair, "depot:") || !strings.Contains(pair, " shop:") {
			t.Errorf("the pair %s was asked", pair)
		}
	}
	found := d.clusterOf("out.csv")
	for row := range 12 {
		if a, b := "shop:"+strconv.Itoa(row), "depot:"+strconv.Itoa(11-row); found[a] != found[b] {
			t.Errorf("%s and %s are not linked", a, b)
		}
	}
	d.akin(0, append(link, "--with-items")...).says("source,id,text,sku,stock,cluster,", "\ndepot,,l gadget,0,0,", `run "shop-depot"`)
	d.akin(2, "link", "shop.csv", "shop.csv").says("different names")
}

func TestBlockBindsAndPersists(t *testing.T) {
	d := newDesk(t, 0)
	writeItems := func(itemCount int) {
		items, truth := "id,text,region\n", "id,cluster\n"
		for i := range itemCount {
			items += fmt.Sprintf("%c%d,%c%d,%[1]c\n", 'e'+i%2, i, 'p'+i%3, i)
			truth += fmt.Sprintf("%c%d,%d\n", 'e'+i%2, i, i%6)
		}
		d.write("items.csv", items)
		d.write("truth.csv", truth)
	}
	solve := []string{"solve", "items.csv", d.program("log", "fine"), "--out=out.csv"}
	writeItems(36)
	d.akin(2, append(solve, "--block=country")...).says("--block", "region")
	d.akin(2, append(solve, "--block=region", "--distinct-within=Region")...).says("same column")
	d.akin(0, append(solve, "--block=Region")...)
	writeItems(48)
	d.akin(0, solve...).says("12 added")
	d.expectExact("out.csv")
	for _, pair := range d.lines("log") {
		if a, b, _ := strings.Cut(pair, " "); a[0] != b[0] {
			t.Errorf("the pair %s was asked", pair)
		}
	}
}

func TestAddPlacesNewItemsOnce(t *testing.T) {
	for name, idFlags := range map[string][]string{"ids": nil, "row numbers": {"--no-id"}} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t, 40)
			flags := append([]string{d.program("log", "fine"), "--out=out.csv"}, idFlags...)
			d.akin(0, append([]string{"solve", "items.csv"}, flags...)...)
			d.write("today.csv", "Text,id\np new,n1\nq new,n2\n")
			add := append([]string{"solve", "today.csv", "--add"}, flags...)
			d.akin(2, add...).says("--run")
			add = append(add, "--run=items")
			d.akin(0, add...).says("2 added", "42 items in 4 clusters")
			d.akin(0, add...).says("0 added", "42 items in 4 clusters")
			if rows := d.lines("out.csv"); strings.Split(rows[41], ",")[1] != strings.Split(rows[1], ",")[1] {
				t.Errorf("the added row %q is not in the cluster of %q", rows[41], rows[1])
			}
			d.write("today.csv", "id,title\nn3,r new\n")
			d.akin(2, add...).says("today.csv", "--rename")
		})
	}
}
