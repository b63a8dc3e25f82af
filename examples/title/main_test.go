package main

func Example() {
	main()
	// Output: SHIPPING
}
