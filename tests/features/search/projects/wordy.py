from coldcall import tool

for number in range(50):
    tool(name=f"tool_{number}", description="Many words. " * 100)(lambda: None)
