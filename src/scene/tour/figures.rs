//! Captions that name figures of the run, such as `{duration}`, in place of holding them.

use std::str::FromStr;

use crate::analysis::Summary;
use crate::run::text::{grouped, percent, prefixed, printable, serde_as_text, shortened};
use crate::run::time::summed;
use crate::run::{Band, Result};
use crate::scene::Scene;
use crate::views::Subject;

const LONGEST_CAPTION: usize = 600;

/// What figures are taken from.
struct Facts<'a> {
    scene: &'a Scene,
    subject: &'a Subject,
    summary: &'a Summary,
}

impl Facts<'_> {
    fn share_of(&self, band: Band) -> Option<String> {
        let Summary { bands_s, duration_s, processors, .. } = self.summary;
        Some(percent((*bands_s.get(&band)?)? / (duration_s * f64::from(*processors))))
    }
}

/// A figure in words, if the run has it.
type Figure = fn(&Facts<'_>) -> Option<String>;

const FIGURES: &[(&str, Figure)] = &[
    ("processors", |facts| Some(grouped(facts.summary.processors.into()))),
    ("grid", |facts| Some(format!("{:#}", facts.subject.run.grid()))),
    ("duration", |facts| Some(summed(facts.summary.duration_s))),
    ("efficiency", |facts| facts.summary.efficiency.parallel.map(percent)),
    ("load_balance", |facts| facts.summary.efficiency.load_balance.map(percent)),
    ("compute", |facts| facts.share_of(Band::Compute)),
    ("wait", |facts| facts.share_of(Band::Wait)),
    ("transfer", |facts| facts.share_of(Band::Transfer)),
    ("messages", |facts| Some(grouped(facts.summary.messages.count))),
    ("bytes", |facts| facts.summary.messages.bytes.map(|bytes| prefixed(bytes as f64, "B"))),
    ("verdict", |facts| Some(facts.subject.diagnosis.verdict.clone())),
    ("finding", |facts| {
        let diagnosis = &facts.subject.diagnosis;
        let finding = diagnosis.findings.get(facts.scene.finding.unwrap_or(0));
        Some(finding.map_or(&diagnosis.verdict, |finding| &finding.text).clone())
    }),
    ("knob", |facts| facts.scene.notch().map(ToString::to_string)),
];

/// Text in which `{name}` stands for a figure of the run, and `{{` for a brace.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Words(String);

/// Each stretch of plain text, and the figure after it.
fn parts(mut text: &str) -> Result<Vec<(&str, Option<Figure>)>, String> {
    let mut parts = Vec::new();
    while let Some((before, after)) = text.split_once('{') {
        if let Some(rest) = after.strip_prefix('{') {
            parts.push((&text[..=before.len()], None));
            text = rest;
            continue;
        }
        let (name, rest) = after.split_once('}').ok_or("a { has no }. Write {{ for a brace")?;
        let Some(&(_, figure)) = FIGURES.iter().find(|figure| figure.0.eq_ignore_ascii_case(name.trim())) else {
            let names: Vec<_> = FIGURES.iter().map(|figure| format!("{{{}}}", figure.0)).collect();
            return Err(format!("there is no figure {{{}}}, only {}", printable(name), names.join(", ")));
        };
        parts.push((before, Some(figure)));
        text = rest;
    }
    parts.push((text, None));
    Ok(parts)
}

impl Words {
    /// Words that say just `text`, or as much of it as a caption holds.
    pub fn plain(text: &str) -> Self {
        Self(shortened(text, LONGEST_CAPTION - 2).replace('{', "{{"))
    }

    /// The words with the figures of the whole run.
    pub fn said_of(&self, scene: &Scene, subject: &Subject) -> Result<String> {
        let (parts, run) = (parts(&self.0).unwrap_or_default(), &subject.run);
        let summary = parts.iter().any(|part| part.1.is_some()).then(|| Summary::of(run, run.whole())).transpose()?;
        let mut said = String::new();
        for (text, figure) in parts {
            said += text;
            if let Some((figure, summary)) = figure.zip(summary.as_ref()) {
                said += figure(&Facts { scene, subject, summary }).as_deref().unwrap_or("(unknown)");
            }
        }
        Ok(printable(&said.split_whitespace().collect::<Vec<_>>().join(" ")))
    }
}

impl FromStr for Words {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if text.replace("{{", "{").split_whitespace().map(|word| word.chars().count() + 1).sum::<usize>()
            > LONGEST_CAPTION
        {
            return Err(format!("a caption holds up to {LONGEST_CAPTION} letters"));
        }
        parts(text).map(|_| Self(text.to_owned()))
    }
}

impl std::fmt::Display for Words {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

serde_as_text!(Words);
