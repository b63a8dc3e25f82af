package main

func Example() {
	main()
	// Output:
	// Sage Kettle 49
	// Clay Watering Can 25.5
	// Sage Kettle 49
	// 3 pages done
}
