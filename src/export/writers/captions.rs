//! `captions.txt`: a plain sentence on each line, first of what there is, and then of what happens.

use std::collections::HashSet;
use std::io;

use indexmap::{IndexMap, IndexSet};

use crate::animated::{
    AnimatedScene, Appearance, Content, GeometrySummary, Instance, Node, OutcomeFacts, SceneSummary,
};
use crate::export::color_terms;
use crate::export::writer::{SceneWriter, SeekWrite, Writer};
use crate::material::Slot;

/// A heap has thousands of contacts. Those after these are only counted.
const MOST_CONTACTS: usize = 30;
/// Entries' names that say less than a shape does.
const VAGUE_NAMES: [&str; 6] = ["object", "thing", "body", "item", "shape", "geometry"];
const ORDINALS: [&str; 10] =
    ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth"];

pub struct CaptionsWriter;

impl Writer for CaptionsWriter {
    fn size(&self, summary: &SceneSummary) -> u64 {
        (200 * (MOST_CONTACTS + summary.instances.len() + summary.push_count())) as u64
    }
}

impl SceneWriter for CaptionsWriter {
    fn write(&self, scene: &AnimatedScene, out: &mut dyn SeekWrite) -> io::Result<()> {
        for sentence in Narrator::new(scene).sentences() {
            let mut letters = sentence.chars();
            writeln!(
                out,
                "{}{}.",
                String::from_iter(letters.next().into_iter().flat_map(char::to_uppercase)),
                letters.as_str()
            )?;
        }
        out.flush()
    }

    fn other_extensions(&self) -> &'static [&'static str] {
        &["txt"]
    }
}

struct Narrator<'a> {
    scene: &'a AnimatedScene<'a>,
    /// For each instance, a phrase such as "red cube".
    phrases: Vec<String>,
    /// The instances that have each phrase.
    alike: IndexMap<String, Vec<usize>>,
}

/// A label that was chosen, else the entry's name, else the shape. Its colour goes first, if it has just one.
fn phrase(summary: &SceneSummary, instance: &Instance) -> String {
    let name = instance
        .name
        .rsplit('/')
        .next()
        .unwrap_or_default()
        .trim_end_matches(|c: char| c.is_ascii_digit() || c == '_');
    let is_vague =
        name.chars().count() < 2 || VAGUE_NAMES.contains(&name) || color_terms::is_term(name);
    let noun = if instance.has_generic_label && !is_vague { name } else { instance.label };
    let words = Vec::from_iter(
        noun.split(|c: char| c == '_' || c.is_whitespace()).filter(|word| !word.is_empty()),
    );
    let terms = summary.materials_of(instance).into_iter().map(|material| {
        (!material.textures.contains_key(&Slot::BaseColor))
            .then(|| color_terms::term(material.color))
    });
    let color = terms.reduce(|all, next| all.filter(|_| all == next)).flatten();
    let color = color.filter(|_| !words.iter().any(|word| color_terms::is_term(word)));
    Vec::from_iter(color.into_iter().chain(words)).join(" ")
}

fn counted(phrase: &str, count: usize) -> String {
    let ends_in = |endings: &[&str]| endings.iter().any(|ending| phrase.ends_with(ending));
    match count {
        1 if ends_in(&["s"]) && !ends_in(&["ss", "us"]) => phrase.to_owned(),
        1 => format!(
            "{} {phrase}",
            if phrase.starts_with(['a', 'e', 'i', 'o', 'u']) { "an" } else { "a" }
        ),
        _ if ends_in(&["s", "x", "ch", "sh", "ino"]) => format!("{count} {phrase}es"),
        _ if ends_in(&["y"]) && !ends_in(&["ay", "ey", "oy"]) => {
            format!("{count} {}ies", &phrase[..phrase.len() - 1])
        }
        _ => format!("{count} {phrase}s"),
    }
}

impl<'a> Narrator<'a> {
    fn new(scene: &'a AnimatedScene<'a>) -> Narrator<'a> {
        let phrases = Vec::from_iter(
            scene.summary.instances.iter().map(|instance| phrase(&scene.summary, instance)),
        );
        let mut alike = IndexMap::<_, Vec<usize>>::new();
        phrases
            .iter()
            .enumerate()
            .filter(|&(at, _)| scene.whole_of(at) == at)
            .for_each(|(at, phrase)| alike.entry(phrase.clone()).or_default().push(at));
        Narrator { scene, phrases, alike }
    }

    fn the(&self, instance: usize) -> String {
        let whole = self.scene.whole_of(instance);
        if whole != instance {
            return format!("a shard of {}", self.the(whole));
        }
        let (phrase, alike) = (&self.phrases[instance], &self.alike[&self.phrases[instance]]);
        let place = alike.partition_point(|&other| other < instance);
        match ORDINALS.get(place) {
            _ if alike.len() == 1 => format!("the {phrase}"),
            Some(ordinal) => format!("the {ordinal} {phrase}"),
            None => format!("{phrase} number {}", place + 1),
        }
    }

    fn wholes(&self, pair: [usize; 2]) -> [usize; 2] {
        pair.map(|at| self.scene.whole_of(at))
    }

    fn any_of(&self, instances: &[usize]) -> String {
        if let [only] = instances {
            return self.the(*only);
        }
        let kinds =
            IndexSet::<_>::from_iter(instances.iter().map(|&at| counted(&self.phrases[at], 1)));
        Vec::from_iter(kinds).join(" or ")
    }

    fn sentences(&self) -> Vec<String> {
        let (outcomes, mut contacts) = (self.scene.outcomes(), self.contacts());
        // An outcome tells of its own touch.
        let told = Vec::from_iter(outcomes.iter().filter_map(|outcome| self.pair_of(outcome)));
        contacts.retain(|&(_, pair)| {
            let [a, b] = self.wholes(pair);
            !told.contains(&[a, b]) && !told.contains(&[b, a])
        });
        let untold = contacts.split_off(contacts.len().min(MOST_CONTACTS)).len();
        let happened =
            outcomes.iter().filter_map(|outcome| Some((outcome.time?, self.outcome(outcome))));
        let hit = |(time, [mover, other]): (f64, [usize; 2])| {
            (time, format!("{} hits {}", self.the(mover), self.the(other)))
        };
        let mut timed =
            Vec::from_iter(self.pushes().chain(contacts.into_iter().map(hit)).chain(happened));
        let breaks = self.scene.first_breaks();
        timed.extend(breaks.map(|(at, time)| (time, format!("{} breaks", self.the(at)))));
        timed.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut all = Vec::from_iter(self.inventory());
        all.extend(timed.into_iter().map(|(time, clause)| format!("at {time:.2} s, {clause}")));
        all.extend((untold > 0).then(|| {
            format!("in all, {} pairs of things meet", MOST_CONTACTS + untold + told.len())
        }));
        all.extend(
            outcomes
                .iter()
                .filter(|outcome| outcome.time.is_none())
                .map(|outcome| self.outcome(outcome)),
        );
        let (quality, instances) = (self.scene.quality(), &self.scene.summary.instances);
        let fallen = (0..instances.len())
            .filter(|&at| quality.fallen.iter().any(|name| name == instances[at].name));
        all.extend(IndexSet::<_>::from_iter(
            fallen.map(|at| format!("{} falls away", self.the(at))),
        ));
        all.extend(quality.at_rest.then(|| "everything is at rest at the end".to_owned()));
        all
    }

    fn inventory(&self) -> Option<String> {
        let is_ever_there = |node: &&Node| {
            matches!(node.content, Content::Points(_))
                || (0..self.scene.clock.frames)
                    .any(|frame| node.appearance.at(0, frame) != Appearance::Hidden)
        };
        let there = HashSet::<usize>::from_iter(
            self.scene.nodes.iter().filter(is_ever_there).filter_map(|node| node.instance),
        );
        let is_drawn = |at: &&usize| {
            there.contains(at)
                && !self.scene.summary.materials_of(&self.scene.summary.instances[**at]).is_empty()
        };
        let counts =
            self.alike.iter().map(|(phrase, all)| (phrase, all.iter().filter(is_drawn).count()));
        let mut kinds = Vec::from_iter(
            counts.filter(|(_, count)| *count > 0).map(|(phrase, count)| counted(phrase, count)),
        );
        let last = kinds.pop()?;
        Some(if kinds.is_empty() {
            format!("the scene has {last}")
        } else {
            format!("the scene has {} and {last}", kinds.join(", "))
        })
    }

    fn pushes(&self) -> impl Iterator<Item = (f64, String)> {
        self.scene.pushes().into_iter().filter_map(|push| {
            let is_pushed =
                |frame: &usize| push.forces[*frame].norm() + push.impulses[*frame].norm() > 0.0;
            let frame = (0..push.forces.len()).find(is_pushed)?;
            Some((
                self.scene.summary.timeline.frame_time(frame),
                format!("a force pushes {}", self.the(push.instance)),
            ))
        })
    }

    /// The first of each pair that did not touch from the start. The faster one comes first.
    fn contacts(&self) -> Vec<(f64, [usize; 2])> {
        let (clock, mut met) = (self.scene.clock, HashSet::new());
        let firsts = self.scene.contacts().filter(|&(pair, _)| {
            let [a, b] = self.wholes(pair);
            a != b && met.insert([a.min(b), a.max(b)])
        });
        let later = firsts.filter(|(_, contact)| contact.time[0] > 1.5 / clock.steps_per_second());
        let ordered = later.map(|([first, second], contact)| {
            let played = self.scene.summary.timeline.playback_time(contact.time[0]);
            let frame = ((played * clock.fps) as usize).min(clock.frames - 1);
            let speed = |at: usize| match (
                self.scene.summary.instances[at].geometry,
                self.scene.body_facts(at),
            ) {
                (GeometrySummary::RigidMeshes { may_move: false }, _) => -1.0,
                (_, body) => body.map_or(f64::MIN_POSITIVE, |body| body.velocities[frame].norm()),
            };
            (
                contact.time[0],
                if speed(second) > speed(first) { [second, first] } else { [first, second] },
            )
        });
        ordered.collect()
    }

    /// The watched and the touched instance, of an outcome that is a touch and has happened.
    fn pair_of(
        &self,
        OutcomeFacts { time, watched, touched, .. }: &OutcomeFacts,
    ) -> Option<[usize; 2]> {
        let (time, touched) = ((*time)?, touched.as_ref()?);
        let under_way = self.scene.contacts().filter(|(_, contact)| contact.time[1] >= time);
        under_way
            .map(|(pair, _)| self.wholes(pair))
            .flat_map(|[a, b]| [[a, b], [b, a]])
            .find(|[a, b]| watched.contains(a) && touched.contains(b))
    }

    fn outcome(&self, outcome: &OutcomeFacts) -> String {
        if let Some([watched, touched]) = self.pair_of(outcome) {
            return format!("{} touches {}", self.the(watched), self.the(touched));
        }
        let OutcomeFacts { name, time, watched, touched } = outcome;
        let (subject, never) = (self.any_of(watched), if time.is_some() { "" } else { "never " });
        let others = |all: &Vec<usize>| {
            Vec::from_iter(all.iter().copied().filter(|other| watched[..] != [*other]))
        };
        match touched.as_ref().map(others) {
            Some(others) if !others.is_empty() && !watched.is_empty() => {
                format!("{subject} {never}touches {}", self.any_of(&others))
            }
            _ if watched.is_empty() => {
                format!("nothing reaches the outcome \"{}\"", name.replace('_', " "))
            }
            _ => format!("{subject} {never}reaches the outcome \"{}\"", name.replace('_', " ")),
        }
    }
}
