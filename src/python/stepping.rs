//! A running variant for Python. It borrows its model, so it lives on a thread of its own and is sent calls.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use serde::Deserialize;
use serde_json::{Value, json};
use simkiln::{Diagnostics, SceneFile, Simulation};

use super::{SceneError, raised, rendered};
use crate::memory::STACK_BYTES;

type Vector = [f64; 3];
type Answer = Result<Value, Diagnostics>;

/// The methods of [`Simulation`], with their arguments. As JSON it is `{"position": "ball"}`.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Call {
    Step(u64),
    Time,
    StepLength,
    Bodies,
    Contacts,
    Outcomes,
    State(String),
    SetPose(String, Vector, [f64; 4]),
    SetVelocity(String, Vector, Vector),
    SetForce(String, Vector, Vector, Option<Vector>),
    JointState(String),
    SetJointTarget(String, Option<f64>, Option<f64>),
    PinParticle(String, usize),
    UnpinParticle(String, usize),
    SoftbodyCenter(String),
    SoftbodyParticles(String),
    SoftbodyPosition(String, usize),
    SoftbodyVolume(String),
    SoftbodyRestVolume(String),
    HasSoftbody(String),
    RemoveSoftbody(String),
    GetSoftbody(String),
    SetSoftbody(String, String),
    PatchSoftbody(String, String),
}

fn answer(call: Call, it: &mut Simulation, stop: &AtomicBool) -> Answer {
    Ok(match call {
        Call::Step(steps) => json!(
            (0..steps).take_while(|_| !stop.load(Ordering::Relaxed)).try_for_each(|_| it.step())?
        ),
        Call::Time => json!(it.time()),
        Call::StepLength => json!(it.step_length()),
        Call::Bodies => json!(it.bodies()),
        Call::Contacts => json!(it.contacts()),
        Call::Outcomes => json!(it.outcomes()),
        Call::State(name) => json!(it.state(&name)?),
        Call::SetPose(name, position, orientation) => {
            json!(it.set_pose(&name, position, orientation)?)
        }
        Call::SetVelocity(name, linear, angular) => json!(it.set_velocity(&name, linear, angular)?),
        Call::SetForce(name, force, torque, point) => {
            json!(it.set_force(&name, force, torque, point)?)
        }
        Call::JointState(name) => json!(it.joint_state(&name)?),
        Call::SetJointTarget(name, position, velocity) => {
            json!(it.set_joint_target(&name, position, velocity)?)
        }
        Call::PinParticle(name, particle) => json!(it.pin_particle(&name, particle)?),
        Call::UnpinParticle(name, particle) => json!(it.unpin_particle(&name, particle)?),
        Call::SoftbodyCenter(name) => json!(it.softbody_center(&name)?),
        Call::SoftbodyParticles(name) => json!(it.softbody_particles(&name)?),
        Call::SoftbodyPosition(name, particle) => json!(it.softbody_position(&name, particle)?),
        Call::SoftbodyVolume(name) => json!(it.softbody_volume(&name)?),
        Call::SoftbodyRestVolume(name) => json!(it.softbody_rest_volume(&name)?),
        Call::HasSoftbody(name) => json!(it.has_softbody(&name)),
        Call::RemoveSoftbody(name) => json!(it.remove_softbody(&name)?),
        Call::GetSoftbody(name) => json!(it.get_softbody(&name)?),
        Call::SetSoftbody(name, table) => json!(it.set_softbody(&name, &table)?),
        Call::PatchSoftbody(name, table) => json!(it.patch_softbody(&name, &table)?),
    })
}

/// A call, with where its answer goes and what interrupts it.
type Request = (Call, Sender<Answer>, Arc<AtomicBool>);

/// Its thread ends when it is dropped.
#[pyclass(frozen)]
pub(super) struct Running(Mutex<Sender<Request>>);

fn serve(
    file: &SceneFile,
    index: u64,
    started: &Sender<Answer>,
    requests: Receiver<Request>,
) -> Result<(), Diagnostics> {
    let variant = file.variant(index)?;
    let mut simulation = variant.start()?;
    _ = started.send(Ok(rendered(&variant.warnings())));
    for (call, reply, stop) in requests {
        _ = reply.send(answer(call, &mut simulation, &stop));
    }
    Ok(())
}

/// With the interpreter free. Ctrl-C sets `stop`.
fn wait(py: Python, reply: Receiver<Answer>, stop: &AtomicBool) -> PyResult<String> {
    py.detach(move || {
        loop {
            match reply.recv_timeout(Duration::from_millis(50)) {
                Ok(answer) => return answer.map(|value| value.to_string()).map_err(raised),
                Err(RecvTimeoutError::Timeout) => Python::attach(|py| py.check_signals())
                    .inspect_err(|_| stop.store(true, Ordering::Relaxed))?,
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(SceneError::new_err(crate::diag::PANICKED));
                }
            }
        }
    })
}

impl Running {
    pub fn start(py: Python, file: Arc<SceneFile>, index: u64) -> PyResult<(Running, String)> {
        let ((calls, requests), (started, reply)) = (channel(), channel());
        let work = move || {
            serve(&file, index, &started, requests)
                .unwrap_or_else(|error| _ = started.send(Err(error)))
        };
        std::thread::Builder::new().stack_size(STACK_BYTES).spawn(work)?;
        Ok((Running(Mutex::new(calls)), wait(py, reply, &AtomicBool::new(false))?))
    }
}

#[pymethods]
impl Running {
    /// JSON in, and JSON out.
    fn call(&self, py: Python, call: &str) -> PyResult<String> {
        let call = serde_json::from_str(call)
            .map_err(|error| PyValueError::new_err(format!("bad arguments in {call}: {error}")))?;
        let ((sender, reply), stop) = (channel(), Arc::<AtomicBool>::default());
        // If the thread is gone, so is `sender`, and waiting says so.
        _ = self.0.lock().unwrap_or_else(PoisonError::into_inner).send((
            call,
            sender,
            stop.clone(),
        ));
        wait(py, reply, &stop)
    }
}
