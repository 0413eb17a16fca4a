"""How messages arrive: gateway events under HTTP's rules, and lines on standard input."""
