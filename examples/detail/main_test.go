package main

func Example() {
	main()
	// Output:
	// 15 products, the first {Name:Sage Kettle Price:49 Stock:12 Rating:4.7}
}
