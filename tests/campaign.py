"""Made-up customers of a campaign. Young app users respond at 45%, frequent buyers at 20%, others at 3%."""

import numpy as np
import pandas as pd


def customers(rows, seed=0, first=1):
    random, numbers = np.random.default_rng(seed), range(first, first + rows)
    frame = pd.DataFrame(
        {
            "customer_id": [f"{number:06}" for number in numbers],
            "name": [f"Customer {number}" for number in numbers],
            "email": [f"customer{number}@example.com" for number in numbers],
            "age": random.integers(18, 75, rows),
            "channel": random.choice(["app", "shop", "web"], rows),
            "orders": random.poisson(2.5, rows),
        }
    )
    chance = np.select([is_keen(frame), frame.orders >= 5], [0.45, 0.2], 0.03)
    responded = np.where(random.random(rows) < chance, "yes", "no")
    return frame.assign(responded=responded, region=random.choice(["east", "north", "south", "west"], rows))


def is_keen(frame):
    return (frame.age <= 35) & (frame.channel == "app")
