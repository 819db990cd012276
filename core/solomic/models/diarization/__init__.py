"""Sites from unlabelled sound: the places in a recording, and the growth of taught ones."""
