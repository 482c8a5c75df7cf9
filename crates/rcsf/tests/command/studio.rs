//! Starting the studio. `studio/tests` has the rest, in a browser.

use crate::desk::Desk;

#[test]
fn a_studio_that_cannot_start_says_why() {
    let run = Desk::new().run("studio missing.fbx --no-open");
    assert_eq!(run.status, 1);
    run.says(match cfg!(feature = "studio") {
        true => &["missing.fbx", "no such file"],
        false => &["built without the studio", "--features studio"],
    });
}
