"""Problems with their ground truth, and verdicts on people's and models' answers to them."""
