package catalog_test

import (
	"tap-workday-raas/catalog"
	"tap-workday-raas/tap/event"
)

func init() { catalog.Describe = event.DescribeChange }
