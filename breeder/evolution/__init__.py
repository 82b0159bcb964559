"""The breeder itself: operators, selection and the generational loop."""
