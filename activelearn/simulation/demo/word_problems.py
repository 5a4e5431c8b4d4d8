"""Templates for problems told in words."""

from activelearn.simulation.demo.terms import term
from activelearn.simulation.demo.working import Template, Working


def shopping(work: Working) -> None:
    items, extra = work.one_of(("pens", "folder"), ("muffins", "pie"), ("candles", "vase"), ("roses", "card"))
    count, price, other = work.number(3, 8), work.number(2, 5), work.number(3, 7)
    work.pose(
        rf"You buy {count} {items} at \${price} each and a \${other} {extra}. What is your change from \$50?",
        aside="We are asked for the change.",
    )
    cost = work.step(
        f"The {items} cost $#$ dollars.",
        count * price,
        {count + price: f"Each of the {items} costs {price} dollars, so the two numbers must be multiplied."},
    )
    total = work.step(
        f"With the {extra}, that is $#$.",
        cost + other,
        {cost - other: f"The {extra} adds to the bill, but its price was taken off."},
    )
    work.last_step(
        "The change is $#$.",
        term(50) - total,
        {term(50) - cost: f"This leaves the {extra} out of the bill."},
    )


def sale(work: Working) -> None:
    item = work.one_of("jacket", "lamp", "tent", "chair", "kettle")
    price, percent, fee = work.number(40, 80, every=20), term(work.one_of(10, 20, 25, 30)), work.number(3, 9)
    work.pose(
        rf"A {item} priced at \${price} is {percent}% off. Shipping adds \${fee}. What is the total cost?",
        aside=f"The {item} is on sale.",
    )
    discount = work.step(
        "The discount is $#$ dollars.",
        percent.over(100) * price,
        {price - percent: "A percentage cannot be subtracted as if it were dollars."},
    )
    reduced = work.step(
        "The sale price is $#$.",
        price - discount,
        {price + discount: "A discount lowers the price, but it was added."},
    )
    work.last_step("The total is $#$.", reduced + fee, {price + fee: "This uses the full price."})


def journey(work: Working) -> None:
    vehicle = work.one_of("train", "bus", "truck", "van")
    hours, speed = work.number(2, 3), work.number(40, 60, every=5)
    later_hours, later_speed = work.number(4, 5), work.number(70, 90, every=10)
    work.pose(
        f"A {vehicle} travels for {hours} hours at {speed} km/h, "
        f"then for {later_hours} hours at {later_speed} km/h. How far does it go?",
        aside="We want the total distance.",
    )
    first = work.step(
        "The first leg is $#$ km.",
        hours * speed,
        {speed / hours: "Distance is speed times time, not speed divided by time."},
    )
    second = work.step(
        "The second is $#$ km.",
        later_hours * later_speed,
        {later_hours * speed: f"On the second leg the speed is {later_speed} km/h."},
    )
    work.last_step("It goes $#$ km.", first + second)


def missing_score(work: Working) -> None:
    things = work.one_of("quiz scores", "numbers", "ages")
    mean, first, second = work.number(12, 18), work.number(8, 11), work.number(13, 19)
    work.pose(
        f"The mean of three {things} is {mean}. Two of them are {first} and {second}. What is the third?",
        aside=f"One of the {things} is unknown.",
    )
    total = work.step(
        "All three add up to $#$.",
        term(3) * mean,
        {term(2) * mean: f"The mean is taken over three {things}, not two."},
    )
    known = work.step("The known two add up to $#$.", first + second)
    work.last_step(
        "The third is $#$.", total - known, {total - second: f"Both known {things} must be subtracted."}
    )


def fence(work: Working) -> None:
    place = work.one_of("garden", "yard", "playground", "lawn")
    length, width, price = work.number(7, 12), work.number(3, 6), work.number(3, 9)
    work.pose(
        rf"A rectangular {place} is {length} m by {width} m. At \${price} a meter, "
        "what does a fence around it cost?",
        aside="We want the cost of the fence.",
    )
    half = work.step(
        "One length and one width make $#$ m.",
        length + width,
        {length * width: "Multiplying the sides gives the area, not a length."},
    )
    perimeter = work.step(
        "The perimeter is $#$ m.",
        term(2) * half,
        {term(4) * half: "A rectangle has two lengths and two widths, not four of each."},
    )
    work.last_step("The fence costs $#$.", perimeter * price)


def reading(work: Working) -> None:
    book = work.one_of("book", "novel", "report", "script")
    read, parts, part_name = work.one_of(
        (2, 3, "third"), (3, 4, "quarter"), (2, 5, "fifth"), (3, 5, "fifth"), (3, 8, "eighth")
    )
    pages = (work.number(8, 24, every=2) * parts).worked_out()
    work.pose(
        f"A student has read ${term(read).over(parts)}$ of a {book} with {pages} pages. "
        "How many pages are left?",
        aside="We want the number of unread pages.",
    )
    part = work.step(
        f"One {part_name} is $#$ pages.",
        pages / parts,
        {pages / read: f"One {part_name} is found by dividing by {parts}, not by {read}."},
    )
    done = work.step(
        "The student has read $#$.",
        term(read) * part,
        {term(parts - read) * part: "This is the share that is still unread."},
    )
    work.last_step(
        "That leaves $#$ pages.", pages - done, {pages - part: f"More than one {part_name} has been read."}
    )


def ratio(work: Working) -> None:
    things, first, second = work.one_of(
        ("marbles", "red", "blue"), ("beads", "black", "white"), ("apples", "green", "red")
    )
    few, many = map(term, work.one_of((2, 3), (2, 5), (3, 4), (3, 5), (4, 5), (2, 7)))
    total = (work.number(4, 10) * (few + many)).worked_out()
    work.pose(
        f"A bag holds {total} {things}, {first} and {second} in the ratio ${few}:{many}$. "
        f"How many are {second}?",
        aside=f"The {things} come in two colors.",
    )
    parts = work.step(
        "There are $#$ equal parts.",
        few + many,
        {few * many: "The parts of a ratio are added, not multiplied."},
    )
    part = work.step(
        f"Each part is $#$ {things}.",
        total / parts,
        {total / many: f"The {things} are shared among all {parts} parts, not {many}."},
    )
    work.last_step(f"So $#$ are {second}.", many * part, {few * part: f"This counts the {first} {things}."})


def tournament(work: Working) -> None:
    side, event = work.one_of(("team", "league"), ("player", "chess club"), ("school", "tournament"))
    count = work.number(5, 14)
    work.pose(
        f"In a {event}, each of {count} {side}s plays every other once. How many games are played?",
        aside="We need to count the games.",
    )
    rivals = work.step(
        f"Each {side} has $#$ opponents.",
        count - 1,
        {count - 2: f"A {side} plays all the others, so only one is left out."},
    )
    ordered = work.step(
        "That makes $#$ ordered pairs.",
        count * rivals,
        {rivals * rivals: f"There are {count} {side}s to choose first, not {rivals}."},
    )
    work.last_step(
        "Each game is counted twice, so there are $#$.",
        ordered / 2,
        {ordered * 2: "Counting twice is undone by halving, not by doubling."},
    )


def savings(work: Working) -> None:
    item = work.one_of("bike", "guitar", "camera", "telescope")
    saved, earned, spent = work.number(20, 60, every=10), work.number(9, 15), work.number(2, 5)
    price = (saved + work.number(4, 12, every=2) * (earned - spent)).worked_out()
    work.pose(
        rf"A {item} costs \${price} and you have \${saved}. Each week you earn \${earned} "
        rf"and spend \${spent}. In how many weeks can you buy it?",
        aside="We want a number of weeks.",
    )
    needed = work.step(
        "You still need $#$ dollars.",
        price - saved,
        {price + saved: "The money you have lowers what you need, but it was added."},
    )
    weekly = work.step(
        "You save $#$ a week.", earned - spent, {earned + spent: "Money that is spent is not saved."}
    )
    work.last_step(
        "It takes $#$ weeks.", needed / weekly, {price / weekly: "This ignores the money you already have."}
    )


WORD_PROBLEMS: list[Template] = [
    shopping,
    sale,
    journey,
    missing_score,
    fence,
    reading,
    ratio,
    tournament,
    savings,
]
