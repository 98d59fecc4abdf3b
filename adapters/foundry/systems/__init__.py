"""Where each game system keeps what travel needs. Only stored values reach a socket."""
