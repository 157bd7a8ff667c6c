# The magnetic tower: each disc has a north and a south face.
flip: true
