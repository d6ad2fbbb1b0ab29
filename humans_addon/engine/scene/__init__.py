"""What lies round the character, and the questions that can be put to it: heights, rays and distances."""
