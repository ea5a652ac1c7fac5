package main

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"text/tabwriter"
)

type samples []float64

func (s samples) median() float64 {
	sorted := slices.Sorted(slices.Values(s))
	return (sorted[(len(s)-1)/2] + sorted[len(s)/2]) / 2
}

func (s samples) mean() (mean float64) {
	for _, value := range s {
		mean += value / float64(len(s))
	}
	return mean
}

func (s samples) times(factor float64) (scaled samples) {
	for _, value := range s {
		scaled = append(scaled, value*factor)
	}
	return scaled
}

// over divides each sample by the one taken beside it.
func (s samples) over(others samples) (ratios samples) {
	for i, value := range s {
		ratios = append(ratios, value/others[i])
	}
	return ratios
}

// String gives the median and the range.
func (s samples) String() string {
	return fmt.Sprintf("%.2f (%.2f-%.2f)", s.median(), slices.Min(s), slices.Max(s))
}

func printTable(rows [][]any) {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 3, ' ', 0)
	for _, row := range rows {
		for _, cell := range row {
			if number, ok := cell.(float64); ok {
				cell = fmt.Sprintf("%.2f", number)
			}
			fmt.Fprint(table, cell, "\t")
		}
		fmt.Fprintln(table)
	}
	must(table.Flush())
}

type bar struct {
	group, name string
	seconds     samples
}

// drawBars shows each median as a bar and each range as a line.
func drawBars(bars []bar) []byte {
	const left, width = 190.0, 420.0
	longest := 0.0
	for _, b := range bars {
		longest = max(longest, slices.Max(b.seconds))
	}
	var body strings.Builder
	y, group := 8, ""
	for _, b := range bars {
		if b.group != group {
			y, group = y+28, b.group
			fmt.Fprintf(&body, `<text x="10" y="%d" font-weight="bold">One warm loop, %ss: median and range</text>`+"\n", y-8, strings.Replace(group, "pool", " pool", 1))
		}
		colour := "#adb5bd"
		if b.name != "peer" && !strings.HasPrefix(b.name, "floor") {
			colour = "#4dabf7"
		}
		s := b.seconds.times(width / longest)
		fmt.Fprintf(&body, `<text x="10" y="%d">%s</text><rect x="%.0f" y="%d" width="%.0f" height="16" fill="%s"/>`, y+13, b.name, left, y, s.median(), colour)
		fmt.Fprintf(&body, `<path d="M%.0f %dH%.0f" stroke="black"/><text x="%.0f" y="%d">%.2f s</text>`+"\n",
			left+slices.Min(s), y+8, left+slices.Max(s), left+slices.Max(s)+6, y+13, b.seconds.median())
		y += 22
	}
	return fmt.Appendf(nil, `<svg xmlns="http://www.w3.org/2000/svg" width="680" height="%d" font-family="sans-serif" font-size="13">`+"\n"+
		`<rect width="100%%" height="100%%" fill="white"/>`+"\n%s</svg>\n", y+8, body.String())
}
