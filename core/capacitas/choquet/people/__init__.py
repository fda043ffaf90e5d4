"""How people differ, as normal effects whose spread is learned by Gibbs sampling."""
