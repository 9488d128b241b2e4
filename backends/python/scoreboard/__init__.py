"""Makes docs/generated/scoreboard.md and the stock known-failure lists; `ci/scoreboard` runs it."""
