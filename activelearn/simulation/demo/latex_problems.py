"""Templates for problems in algebra and geometry, told in symbols."""

from activelearn.simulation.demo.terms import term
from activelearn.simulation.demo.working import Template, Working


def linear_equation(work: Working) -> None:
    x = work.one_of("x", "y", "t", "n")
    left, right, constant = work.number(7, 9), work.number(2, 5), work.number(2, 12)
    other = (work.number(3, 9) * (left - right) + constant).worked_out()
    work.pose(f"Solve ${left}{x}+{constant}={right}{x}+{other}$.", aside=f"We need the value of ${x}$.")
    rest = work.step(
        "Collected on the right, the constants give $#$.",
        other - constant,
        {other + constant: f"Moving {constant} to the other side means subtracting it."},
    )
    factor = work.step(
        f"Collected on the left, ${x}$ has coefficient $#$.",
        left - right,
        {left + right: f"Moving ${right}{x}$ to the other side means subtracting it."},
    )
    work.last_step(
        f"So ${factor}{x}={rest}$, and ${x}=#$.",
        rest / factor,
        {rest - factor: f"${x}$ is multiplied by {factor}, which is undone by dividing."},
    )


def composition(work: Working) -> None:
    factor, constant, x = work.number(2, 5), work.number(2, 9), work.number(3, 6)
    work.pose(
        f"Let $f(x)={factor}x+{constant}$ and $g(x)=x^2$. Find $f(g({x}))$.",
        aside="There are two functions here.",
    )
    inner = work.step(f"First, $g({x})=#$.", x.squared(), {x * 2: "Squaring is not doubling."})
    product = work.step(
        f"Multiplying by {factor} gives $#$.",
        factor * inner,
        {factor * x: f"$f$ is applied to $g({x}) = {inner}$, not to {x}."},
    )
    work.last_step(f"So $f(g({x}))=#$.", product + constant, {product - constant: f"$f$ adds {constant}."})


def sequence(work: Working) -> None:
    first, gap, place = work.number(2, 9), work.number(3, 9), work.number(8, 20)
    second, third = (first + gap).worked_out(), (first + gap * 2).worked_out()
    work.pose(
        rf"Find the {place}th term of the arithmetic sequence ${first},{second},{third},\ldots$",
        aside="The terms keep growing.",
    )
    difference = work.step(
        "The common difference is $#$.",
        second - first,
        {third - first: "The difference is taken between neighboring terms."},
    )
    growth = work.step(
        "The total growth is $#$.",
        (place - 1).worked_out() * difference,
        {
            place
            * difference: f"The {place}th term is {(place - 1).value} steps after the first, not {place}."
        },
    )
    work.last_step(
        "The term is $#$.", first + growth, {second + growth: "The growth is counted from the first term."}
    )


def determinant(work: Working) -> None:
    a, b, c, d = work.number(6, 9), work.number(2, 5), work.number(3, 5), work.number(6, 9)
    work.pose(
        rf"Evaluate $\begin{{vmatrix}}{a}&{b}\\{c}&{d}\end{{vmatrix}}$.",
        aside="This is a determinant.",
    )
    main = work.step(
        "The main diagonal gives $#$.", a * d, {a + d: "The entries of a diagonal are multiplied, not added."}
    )
    other = work.step(
        "The other diagonal gives $#$.", b * c, {a * c: f"The other diagonal holds {b} and {c}."}
    )
    work.last_step(
        "The determinant is $#$.", main - other, {main + other: "The second product must be subtracted."}
    )


def right_triangle(work: Working) -> None:
    legs, longest = work.one_of(
        ((6, 8), 10), ((5, 12), 13), ((9, 12), 15), ((8, 15), 17), ((12, 16), 20), ((7, 24), 25)
    )
    leg, hypotenuse = term(work.one_of(*legs)), term(longest)
    work.pose(
        f"A right triangle has hypotenuse ${hypotenuse}$ and a leg of length ${leg}$. Find its area.",
        aside="The triangle has a right angle.",
    )
    square = work.step("The other leg has $b^2=#$.", hypotenuse.squared() - leg.squared())
    other = work.step("So $b=#$.", square.root(), {square / 2: "Taking a square root is not halving."})
    work.last_step(
        "The area is $#$.",
        (leg * other).over(2),
        {
            leg * other: "The area of a triangle is half of base times height.",
            (leg * hypotenuse).over(2): "The base and height are the two legs, not the hypotenuse.",
        },
    )


def polygon(work: Working) -> None:
    name, count = work.one_of(
        ("pentagon", 5), ("hexagon", 6), ("octagon", 8), ("nonagon", 9), ("decagon", 10), ("12-gon", 12)
    )
    sides = term(count)
    work.pose(
        f"How many degrees are in each interior angle of a regular {name}?",
        aside="We want the size of one angle.",
    )
    triangles = work.step(
        "Diagonals from a corner make $#$ triangles.",
        sides - 2,
        {sides - 1: "Diagonals from one corner make two fewer triangles than there are sides."},
    )
    total = work.step(
        "Their angles add up to $#$.",
        triangles * 180,
        {triangles * 360: "The angles of a triangle add up to 180 degrees, not 360."},
    )
    work.last_step(
        "Each interior angle is $#$.",
        total / sides,
        {total / triangles: f"The total is shared among {sides} angles, not {triangles}."},
    )


def slope(work: Working) -> None:
    x, y, run = work.number(1, 4), work.number(1, 9), work.number(2, 5)
    far_x, far_y = (x + run).worked_out(), (y + run * work.number(2, 6)).worked_out()
    work.pose(
        f"Find the slope of the line through $({x},{y})$ and $({far_x},{far_y})$.",
        aside="We are given two points.",
    )
    up = work.step(
        "The rise is $#$.",
        far_y - y,
        {far_y + y: "The rise is the difference of the $y$-coordinates, not their sum."},
    )
    across = work.step(
        "The run is $#$.",
        far_x - x,
        {far_x + x: "The run is the difference of the $x$-coordinates, not their sum."},
    )
    work.last_step(
        "The slope is $#$.", up.over(across), {up * across: "The slope is the rise divided by the run."}
    )


LATEX_PROBLEMS: list[Template] = [
    linear_equation,
    composition,
    sequence,
    determinant,
    right_triangle,
    polygon,
    slope,
]
