// Package table holds what the tables of the Dynamo reports share.
package table

import (
	"cmp"
	"fmt"
	"slices"

	"dynctl/providers"
)

// Row spells a table's cells. An empty one shows as a dash.
func Row(cells ...any) []string {
	row := make([]string, len(cells))
	for i, cell := range cells {
		row[i] = cmp.Or(fmt.Sprint(cell), "-")
	}
	return row
}

// YesNo spells a boolean cell.
func YesNo(yes bool) string {
	if yes {
		return "yes"
	}
	return "no"
}

// Filled leaves out the tables that have no rows.
func Filled(tables ...providers.Table) []providers.Table {
	return slices.DeleteFunc(tables, func(t providers.Table) bool { return len(t.Rows) == 0 })
}
