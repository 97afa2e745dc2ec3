package main

import (
	"bytes"
	_ "embed"
	"math"
	"text/template"
)

//go:embed chart.svg.tmpl
var chartTemplate string

// The plot's place, in pixels.
const (
	plotLeft, plotWidth = 130, 600
	plotTop, lineHeight = 76, 26
)

// chart draws each program's rows a second as a dot on a logarithmic axis,
// where equal distances are equal ratios.
func chart(rows []row) ([]byte, error) {
	type line struct {
		Name  string
		Rates map[string]float64
	}
	var lines []line
	low, high := 3.0, 6.0 // powers of ten
	for _, r := range rows {
		if r.Rates != nil {
			lines = append(lines, line{r.Scenario, r.Rates})
		}
		for _, rate := range r.Rates {
			low, high = min(low, math.Floor(math.Log10(rate))), max(high, math.Ceil(math.Log10(rate)))
		}
	}
	var ticks []float64
	for power := low; power <= high; power++ {
		ticks = append(ticks, math.Pow(10, power))
	}
	draw := template.Must(template.New("chart").Funcs(template.FuncMap{
		"x":     func(rate float64) int { return plotLeft + int(plotWidth*(math.Log10(rate)-low)/(high-low)) },
		"y":     func(line int) int { return plotTop + line*lineHeight },
		"short": short,
	}).Parse(chartTemplate))
	var svg bytes.Buffer
	err := draw.Execute(&svg, object{"Lines": lines, "Ticks": ticks, "Height": plotTop + (len(lines)+1)*lineHeight})
	return svg.Bytes(), err
}
