//! The faults found so far.

use rcsf_humanoid::rules::{Rule, Violations};
use rcsf_scene::{Code, FindingKind};
use rcsf_skeleton::bento::{Platform, Stock, Worn};

use super::{Outcome, Verdict};

const UNPROVEN: Rule = Rule(
    Code::warning("gate-unproven"),
    "Weight it to more joints, or look at it with `rcsf preview --as-worn`",
);

/// More names than this make a message that nobody reads.
const MOST_NAMED: usize = 4;

pub(super) struct Found<'a> {
    list: Violations<'a>,
    /// What `--to` takes.
    standard: &'static str,
}

impl<'a> Found<'a> {
    pub fn new(worn: &'a Worn, platform: Platform) -> Self {
        let standard = if platform == Platform::Homeworldz { "homeworldz" } else { "bento" };
        Self { list: Violations::new("", &worn.looks), standard }
    }

    /// `message` is a clause in lower case.
    pub fn add(&mut self, rule: &Rule, joint: Option<&str>, message: impl Into<String>) {
        let violation = self.list.add_for_file(rule, message);
        violation.joint = joint.map(str::to_owned);
        violation.remedy = rule.1.replace("STANDARD", self.standard);
    }

    /// Adds a fault of a stock joint.
    pub fn add_at(&mut self, rule: &Rule, joint: usize, message: impl Into<String>) {
        self.add(rule, Some(Stock::get().joints[joint].name), message);
    }

    /// One fault for several stock joints, each with its figure: that of the worst, which names the others.
    pub fn add_worst(&mut self, rule: &Rule, mut cases: Vec<(usize, f64)>, message: impl Fn(f64) -> String) {
        cases.sort_by(|a, b| b.1.total_cmp(&a.1));
        let Some((&(joint, figure), others)) = cases.split_first() else { return };
        let names =
            Vec::from_iter(others.iter().take(MOST_NAMED).map(|case| Stock::get().joints[case.0].name));
        let also = match others.len() - names.len() {
            _ if names.is_empty() => String::new(),
            0 => format!(" (also {})", names.join(", ")),
            more => format!(" (also {} and {more} more)", names.join(", ")),
        };
        self.add_at(rule, joint, message(figure) + &also);
    }

    pub fn add_remarks(&mut self, worn: &Worn) {
        for remark in &worn.remarks {
            self.add(&Rule(remark.code, remark.remedy), None, &remark.message);
        }
    }

    /// `doubt` says why it is Unproven, if it is.
    pub fn verdict(mut self, is_decided: bool, doubt: &str) -> Verdict {
        self.add(&UNPROVEN, None, doubt);
        let mut violations = self.list.into_list();
        let outcome = match violations.iter().any(|violation| violation.kind == FindingKind::Error) {
            true => Outcome::Disagrees,
            false if is_decided => Outcome::Agrees,
            false => Outcome::Unproven,
        };
        violations.pop_if(|_| outcome != Outcome::Unproven);
        Verdict { outcome, violations, farthest: None }
    }
}

/// A length in metres, for a message.
pub(super) fn length(metres: f64) -> String {
    match metres {
        ..0.01 => format!("{:.1} mm", metres * 1e3),
        ..1.0 => format!("{:.0} mm", metres * 1e3),
        _ => format!("{metres:.2} m"),
    }
}
