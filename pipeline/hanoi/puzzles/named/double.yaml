# The double tower: two discs of each size, which cannot be told apart.
copies: 2
