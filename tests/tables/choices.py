"""Simulated choices, in the layouts that they come in."""

import numpy as np
import pandas as pd

MODES = ["train", "bus", "car"]


def text(frame):
    return frame.to_csv(index=False, float_format="%g").replace(".0,", ",")


def choices(seed=0, people=12, tasks=4, options=3):
    rng = np.random.default_rng(seed)
    levels = [range(1, size + 1) for size in (people, tasks, options)]
    long = pd.MultiIndex.from_product(levels, names=["person", "task", "alt"]).to_frame(index=False)
    long["brand"] = rng.choice(["Alder", "Birch", "Cedar"], len(long))
    long["price"] = rng.choice([10, 15, 20, 25], len(long))
    long["battery"] = rng.choice([106, 112, 124], len(long))
    utility = long["battery"] / 10 - long["price"] / 4 + rng.gumbel(size=len(long))
    best = utility.groupby([long["person"], long["task"]]).transform("max")
    return long.assign(choice=1 * (utility == best))


def wide(long, header="{a}_{n}", answer="{n}", *, by_option=False):
    def written(form, n, a=""):
        return form.format(a=a, n=n, z=n - 1, c="ABCD"[n - 1], m=[*MODES, "bike"][n - 1])

    table = long.drop(columns="choice").pivot(index=["person", "task"], columns="alt")
    table = table[sorted(table.columns, key=lambda column: column[1])] if by_option else table
    table.columns = [written(header, n, a) for a, n in table.columns]
    taken = long["alt"][long["choice"] == 1]
    return table.reset_index().assign(choice=[written(answer, n) for n in taken])


def travel(tasks=120, *, all_offered=False):
    """Availability is listed in another order than the attributes, and a car has no headway."""
    rng = np.random.default_rng(0)
    has_car = all_offered | (rng.random(tasks) < 0.7)
    times, costs = rng.integers(60, 200, (3, tasks)), rng.integers(10, 50, (3, tasks))
    utility = -times / 30 - costs / 10 + rng.gumbel(size=(3, tasks))
    utility[2, ~has_car] = -np.inf
    people = np.arange(tasks) // 6
    columns = {"ID": people + 1, "INCOME": people % 3 + 1}
    columns |= {"train_AV": 1, "CAR_AV": 1 * has_car, "bus_AV": 1}
    for mode, time, cost, is_there in zip(MODES, times, costs, [1, 1, has_car], strict=True):
        columns |= {f"{mode}_TT": time * is_there, f"{mode}_CO": cost * is_there}
        columns |= {} if mode == "car" else {f"{mode}_HE": rng.choice([2, 3, 4], tasks)}
    return pd.DataFrame(columns | {"CHOICE": utility.argmax(axis=0) + 1})


def conjoint_export(long):
    rng, rows = np.random.default_rng(0), []
    for person, tasks in long.groupby("person"):
        row = {
            "StartDate": "2025-04-02 09:00:00",
            "ResponseId": f"R_{person}",
            "Q0": person % 2 + 1,
        }
        order = rng.permutation(["brand", "price", "battery"])
        for option in tasks.to_dict("records"):
            task, alt = option["task"], option["alt"]
            row |= {f"Q{task}": f"Phone {'AB'[alt - 1]}"} if option["choice"] else {}
            for slot, name in enumerate(order, 1):
                row |= {f"F-{task}-{slot}": name, f"F-{task}-{alt}-{slot}": option[name]}
        rows.append(row)
    frame = pd.DataFrame(rows)
    titles = {name: name for name in frame} | {"ResponseId": "Response ID", "Q0": "Sex"}
    return text(pd.concat([pd.DataFrame([titles]), frame]))
