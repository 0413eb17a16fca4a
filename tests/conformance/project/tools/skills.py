from coldcall import skill

skill("refunds")
