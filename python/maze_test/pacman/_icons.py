"""The icons of Pac-Man's own shapes."""

from maze_test.task.scene import Layer, circle

ICONS = {
    "cherry": (
        Layer("M7 14Q10 6 17 2.5Q15 8 17 14", "", "#1a9150", 1.8),
        Layer(circle(7, 16, 4.6)),
        Layer(circle(16.8, 17, 4.6)),
    ),
    "ghost": (
        Layer("M3.5 21.5L3.5 11C3.5 -0.3 20.5 -0.3 20.5 11L20.5 21.5L16.3 18L12 21.5L7.7 18Z"),
        Layer(circle(8.7, 10.5, 2.2) + circle(15.3, 10.5, 2.2), "paper", ""),
    ),
    "pacman": (
        Layer("M12 12L20.2 6.3C15 -1.5 2 2 2 12C2 22 15 25.5 20.2 17.7Z"),
        Layer(circle(11.5, 6.8, 1.3), "ink", ""),
    ),
    "pellet": (Layer(circle(12, 12, 5.5)),),
}
