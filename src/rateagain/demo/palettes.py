"""The demo's colours."""

from dataclasses import dataclass


def mix(first: str, second: str, share: float) -> str:
    """`share` of the way from one `#rrggbb` to another."""
    ends = zip(bytes.fromhex(first[1:]), bytes.fromhex(second[1:]), strict=True)
    return "#" + bytes(round(a + (b - a) * share) for a, b in ends).hex()


@dataclass(frozen=True)
class Scheme:
    paper: str
    ink: str
    accent: str
    colours: tuple[str, ...]
    """Five, from dark to light."""
    blends: bool

    def tone(self, place: float) -> str:
        """The colour at a place from 0 (dark) to 1 (light)."""
        place = min(max(place, 0), 0.999)
        if not self.blends:
            return self.colours[int(place * len(self.colours))]
        step, share = divmod(place * (len(self.colours) - 1), 1)
        return mix(self.colours[int(step)], self.colours[int(step) + 1], share)


@dataclass(frozen=True)
class Palette:
    name: str
    family: str
    phrase: str
    moods: str
    """Words for titles."""
    recipes: tuple[str, ...]
    """Each is paper, ink, accent and five colours."""
    blends: bool = True
    """False where neighbouring colours would mix to mud."""

    @property
    def schemes(self) -> list[Scheme]:
        recipes = (["#" + code for code in recipe.split()] for recipe in self.recipes)
        return [
            Scheme(paper, ink, accent, tuple(colours), self.blends)
            for paper, ink, accent, *colours in recipes
        ]


PALETTES = (
    Palette("Fire", "Warm colours", "crimson, orange and gold",
            "Ember Vermilion Saffron Sunset Scarlet August Kindled",
            ("f8ecd7 3a0f1c ffd98a 7a1428 b92429 e4532a f28f34 f8c764",
             "faeedd 43121a fbd3b0 8c1c24 cf3526 ee6c30 f59e4c fbcf8a",
             "f9e9d6 330d1f ffc94d 66123a a81e3a dd4432 f47f3c fbbb5c")),
    Palette("Earth", "Warm colours", "umber, clay and sand",
            "Ochre Sienna Desert Harvest Umber October Terracotta",
            ("f1e7d4 2b1e17 b5482a 54352a 8f4f31 bd7b45 d6a868 e8d3a9",
             "efe4d2 30231d c9962e 4e382d 87553c b8744f cfa17c e6cfb0",
             "f2ead8 29211a a5452a 4a3b28 7d5f34 b3863b d2ae68 e5d5ae")),
    Palette("Rose", "Warm colours", "wine, coral and pink",
            "Coral Rose Peony Camellia Damask Madder Carmine",
            ("fbeee8 3b1226 f2b24a 701d40 b23259 e45f75 f39a9a f9cdc3",
             "faede6 401a2b f0a868 7d2447 c2476c ec7f86 f5ada4 fad8cb")),
    Palette("Ocean", "Cool colours", "indigo, cobalt and sea blue",
            "Cobalt Tidal Indigo Atlantic Azure Harbour Northern",
            ("f2efe5 0b1833 f0a93c 122c63 1c4f9c 3a82c2 7fb6da c5e0e8",
             "eff0e8 08202f ee7b55 0c3553 12608a 2893b0 72c2cc c2e4df",
             "f4f0e6 10163a e9c46a 18246e 2440a8 4a72cf 8fade3 cfdcf0")),
    Palette("Forest", "Cool colours", "pine, moss and sage",
            "Moss Juniper Verdant Woodland Laurel April Viridian",
            ("f1eedc 10241d e2a93b 173f31 2c6844 5c924f a0b968 d8dca0",
             "eef0e3 0d2422 e58f6c 12403a 1f6b56 4c9a78 93c19c d0e2c2",
             "f0ecda 1c2418 c9622f 2b3d25 4c6535 7b8f47 aeb56e dcd9a8")),
    Palette("Dusk", "Cool colours", "plum, violet and lilac",
            "Violet Twilight Amethyst Evening Heather Vesper Iris",
            ("f4edf0 1a1233 f6bd60 2f1f5e 553490 8858b3 bd8dcc e8c6de",
             "f3ecec 1f1430 f59f7b 37225a 643a86 9a5ca6 cd90bd f0c9d0")),
    Palette("Primary colours", "Bright colours", "pure red, yellow and blue",
            "Carnival Bright Festive Jubilant Holiday Brass Playful",
            ("f4eddc 17171b d92f23 14377f 1f55b0 d92f23 f3b71b f0e5cb",
             "f6f1e4 1a1a20 e23d28 182f6e 2461b8 e23d28 f6c431 efe6d2"), blends=False),
    Palette("Pastels", "Quiet colours", "chalky lilac, mint and peach",
            "Morning Tender Chalk Drowsy Porcelain Sherbet Gentle",
            ("fcf7ee 6f7599 f0958a 9fa6d8 9fd0d2 f4b6b8 f9d2ae f8ebb8",
             "fbf6f0 66808f eea08f 8fb8d4 a9d6c0 d5bfe3 f6c3c6 fbe5c4")),
    Palette("Black and white", "Quiet colours", "black, grey and bone white",
            "Graphite Winter Silent Charcoal Silver Ashen Lunar",
            ("f3f0e9 121213 121213 222224 47474a 7f7e7d b5b3ae dfdcd4",
             "f1f0ec 0f1012 0f1012 1e2024 41444a 777b80 b0b3b5 dcdddb")),
)  # fmt: skip
