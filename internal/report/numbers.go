package report

import (
	"fmt"
	"strings"

	"golang.org/x/perf/benchunit"

	"polyloop/internal/measure/perf"
)

// scaled writes a number with an SI prefix, to which a unit may be added.
func scaled(value float64) string {
	whole := benchunit.Scale(value, benchunit.Decimal)
	number := strings.TrimRight(whole, "TGMkmµn")
	return number + " " + whole[len(number):]
}

func percent(share float64) string { return fmt.Sprintf("%.1f%%", 100*share) }

func seconds(value float64) string { return scaled(value) + "s" }

// amount writes a number without a unit, with an SI prefix if it is large.
func amount(value float64) string {
	if value < 1000 {
		return fmt.Sprintf("%.4g", value)
	}
	return benchunit.Scale(value, benchunit.Decimal)
}

func countText(count perf.Count) string {
	if count.Unit == "msec" {
		return seconds(count.Value / 1e3)
	}
	return strings.TrimSpace(amount(count.Value) + " " + count.Unit)
}

// digits gives three significant digits, or more before the point, and no exponent.
func digits(value float64) string {
	decimals := 0
	for limit := 100.0; value < limit && decimals < 9; limit /= 10 {
		decimals++
	}
	return fmt.Sprintf("%.*f", decimals, value)
}

func commaSeparated[T int | int64](numbers []T) string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(numbers), "[]"), " ", ", ")
}
