"""The report's colours: Okabe and Ito's set, which stays distinct under colour blindness."""

BLUE, ORANGE, GREEN, VERMILION = "#0072B2", "#E69F00", "#009E73", "#D55E00"
PURPLE, SKY, YELLOW = "#CC79A7", "#56B4E9", "#F0E442"
INK, GREY, RULE, PAPER = "#1F2933", "#7B8794", "#E4E7EB", "#FFFFFF"

# Vermilion comes late, since it marks routes and stuck cells.
SERIES = (BLUE, ORANGE, GREEN, PURPLE, INK, SKY, VERMILION, GREY, YELLOW)
