use xtask::pictures::draw::{card, label};

use crate::scratch::{PAGE, Scratch};

const PICTURE: &str = "lessons/pictures/id.svg";

fn blessed() -> Scratch {
    let mut scratch = Scratch::with_page("![An id](pictures/id.svg)\n");
    scratch.course.pictures = &[("id.svg", || {
        card(90.0, 40.0, "An id").add(label((9.0, 20.0), "9 < 10"))
    })];
    scratch.bless();
    scratch
}

#[test]
fn a_stale_picture_fails_whether_or_not_its_lesson_is_named() {
    let mut scratch = blessed();
    scratch.replace(PICTURE, "9 &lt; 10", "9 &lt; 11");
    scratch.fails_with(&["id.svg:", "not what the code draws"]);
    scratch.options.lesson = Some("1".to_owned());
    scratch.fails_with(&["cargo xtask verify 1 --bless"]);
    scratch.bless();
}

#[test]
fn a_picture_that_nothing_shows_or_generates_is_an_orphan() {
    let scratch = blessed();
    scratch.write(PAGE, "![By hand](pictures/hand.svg)\n");
    scratch.write("lessons/pictures/hand.svg", "<svg/>");
    scratch.fails_even_when_blessed(&["id.svg:1: no page shows", "hand.svg:1: nothing generates"]);
}
