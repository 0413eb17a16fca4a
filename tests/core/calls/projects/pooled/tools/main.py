import sys
from pathlib import Path

from coldcall import tool

sys.path.append(str(Path(__file__).parent.parent / "library"))
from lazy_pool import Pool

pool = Pool()


@tool
async def work(n: int) -> int:
    """Work."""
    return await pool.double(n)
