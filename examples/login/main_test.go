package main

func Example() {
	main()
	// Output:
	// 40 orders on 5 pages
}
