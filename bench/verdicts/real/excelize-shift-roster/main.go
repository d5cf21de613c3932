// Builds a shift roster as a spreadsheet, with each employee's name spanning two rows.
package main

import (
	"fmt"
	"log"

	"github.com/xuri/excelize/v2"
)

const (
	sheet     = "Sheet1"
	employees = 3500
)

func fillShifts(f *excelize.File) error {
	for i := range employees {
		early := []any{fmt.Sprint("Employee ", i), "early", 4 + i%3}
		late := []any{nil, "late", 2 + i%4}
		if err := f.SetSheetRow(sheet, fmt.Sprint("A", 2*i+1), &early); err != nil {
			return err
		}
		if err := f.SetSheetRow(sheet, fmt.Sprint("A", 2*i+2), &late); err != nil {
			return err
		}
	}
	return nil
}

func spanNames(f *excelize.File) error {
	for i := range employees {
		if err := f.MergeCell(sheet, fmt.Sprint("A", 2*i+1), fmt.Sprint("A", 2*i+2)); err != nil {
			return err
		}
	}
	return nil
}

func main() {
	f := excelize.NewFile()
	if err := fillShifts(f); err != nil {
		log.Fatal(err)
	}
	if err := spanNames(f); err != nil {
		log.Fatal(err)
	}
	buf, err := f.WriteToBuffer()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(employees, "employees in", buf.Len()/1024, "KiB")
}
