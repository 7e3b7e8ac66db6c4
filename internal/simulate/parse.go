package simulate

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// noiseSetting is one setting of a noise query.
type noiseSetting struct {
	// usage is the key, followed by a name for each value. A trailing "..." allows one or more values.
	usage string
	// isKind marks the settings that exclude each other, and startsWithCount those whose first value is a positive integer.
	isKind, startsWithCount bool
	apply                   func(noise *Noise, values []float64)
}

var noiseSettings = []noiseSetting{
	{usage: "flip=Q", isKind: true, apply: func(n *Noise, v []float64) { n.FalseNo, n.FalseYes = v[0], v[0] }},
	{usage: "yes=SAME,DIFFERENT", isKind: true, apply: func(n *Noise, v []float64) { n.FalseNo, n.FalseYes = 1-v[0], v[1] }},
	{usage: "sigma=S", isKind: true, apply: func(n *Noise, v []float64) { n.Sigma = v[0] }},
	{usage: "counts", isKind: true, apply: func(n *Noise, _ []float64) { n.Counts = true }},
	{usage: "crowd=Q1,Q2,...", isKind: true, apply: func(n *Noise, v []float64) { n.Crowd = v }},
	{usage: "misplace=E", apply: func(n *Noise, v []float64) { n.Misplace = v[0] }},
	{usage: "true-names", apply: func(n *Noise, _ []float64) { n.Naming = TrueNames }},
	{usage: "no-names", apply: func(n *Noise, _ []float64) { n.Naming = NoNames }},
	{usage: "unsure=SHARE", apply: func(n *Noise, v []float64) { n.Unsure = v[0] }},
	{usage: "hard=SHARE,Q", apply: func(n *Noise, v []float64) { n.HardFraction, n.HardError = v[0], v[1] }},
	{usage: "fresh", apply: func(n *Noise, _ []float64) { n.Fresh = true }},
	{usage: "similar=SAME,DIFFERENT", apply: func(n *Noise, v []float64) { n.Similar = &Rates{v[0], v[1]} }},
	{usage: "families=SIZE,YES", startsWithCount: true, apply: func(n *Noise, v []float64) { n.FamilySize, n.FamilyYes = int(v[0]), v[1] }},
	{usage: "cluster-effect=V", apply: func(n *Noise, v []float64) { n.Effects.Cluster = v[0] }},
	{usage: "item-effect=V", apply: func(n *Noise, v []float64) { n.Effects.Item = v[0] }},
	{usage: "pair-effect=V", apply: func(n *Noise, v []float64) { n.Effects.Pair = v[0] }},
	{usage: "workers=N,V", startsWithCount: true, apply: func(n *Noise, v []float64) { n.Workers, n.Effects.Worker = int(v[0]), v[1] }},
	{usage: "drift=N,SAME,DIFFERENT", startsWithCount: true, apply: func(n *Noise, v []float64) { n.Drift = &Drift{int64(v[0]), Rates{v[1], v[2]}} }},
}

// ParseNoise reads settings joined by "&", such as "flip=0.1", "yes=0.7,0.3&item-effect=0.2" or "counts".
func ParseNoise(query string) (Noise, error) {
	var noise Noise
	kindCount := 0
	for text := range strings.FieldsFuncSeq(query, func(r rune) bool { return r == '&' }) {
		setting, values, err := parseSetting(text)
		if err != nil {
			return Noise{}, err
		}
		setting.apply(&noise, values)
		if setting.isKind {
			kindCount++
		}
	}
	if kindCount > 1 {
		return Noise{}, fmt.Errorf("the noise %q has more than one of flip, yes, sigma, counts and crowd: keep one", query)
	}
	return noise, noise.Validate()
}

func parseSetting(text string) (setting noiseSetting, values []float64, err error) {
	key, fields := splitSetting(text)
	var usages, valueNames []string
	index := slices.IndexFunc(noiseSettings, func(candidate noiseSetting) bool {
		var candidateKey string
		candidateKey, valueNames = splitSetting(candidate.usage)
		usages = append(usages, candidate.usage)
		return candidateKey == key
	})
	if index < 0 {
		return setting, nil, fmt.Errorf("unknown noise setting %q: use %s", text, strings.Join(usages, ", "))
	}
	setting = noiseSettings[index]
	if isVariadic := slices.Contains(valueNames, "..."); len(fields) != len(valueNames) && (!isVariadic || len(fields) == 0) {
		return setting, nil, fmt.Errorf("the noise setting %q must have the form %s", text, setting.usage)
	}
	for _, field := range fields {
		value, err := strconv.ParseFloat(field, 64)
		if err != nil {
			return setting, nil, fmt.Errorf("%q in the noise setting %q is not a number", field, key)
		}
		values = append(values, value)
	}
	if setting.startsWithCount && (values[0] < 1 || values[0] > math.MaxInt32 || values[0] != math.Trunc(values[0])) {
		return setting, nil, fmt.Errorf("%s in %s must be an integer from 1 to %d, not %s", valueNames[0], setting.usage, math.MaxInt32, fields[0])
	}
	return setting, values, nil
}

func splitSetting(text string) (key string, fields []string) {
	key, list, _ := strings.Cut(text, "=")
	return key, strings.FieldsFunc(list, func(r rune) bool { return r == ',' })
}
