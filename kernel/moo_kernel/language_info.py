"""What Jupyter is told about the language, by the kernel and by the static site."""

LANGUAGE = {
    "name": "moo",
    "version": "1.8",
    "mimetype": "text/x-moo",
    "file_extension": ".moo",
    "codemirror_mode": "moo",
    "pygments_lexer": "lambdamoo",
}
