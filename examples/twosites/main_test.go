package main

func Example() {
	main()
	// Output:
	// name,price
	// Sage Kettle,49
	// 12 × Clay Watering Can,306
}
