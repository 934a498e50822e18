// This computer's microphone and speakers.
import { box, follow, isSpeaking, sendVoice, wish } from "./box.js";

const RATE = 16000;
const LEAD_S = 0.15; // of the programme, against the network's jitter
let microphone, output, playing, programmeTo = 0;
const speakers = () => (output ??= new AudioContext());

export async function setMicrophone(isOn) {
  microphone?.stream.getTracks().forEach((track) => track.stop());
  await microphone?.context.close();
  microphone = null;
  if (isOn) {
    const audio = { channelCount: 1, echoCancellation: false, noiseSuppression: false, autoGainControl: false };
    const stream = await navigator.mediaDevices.getUserMedia({ audio });
    const context = new AudioContext({ sampleRate: RATE });
    await context.audioWorklet.addModule("/static/capture.js");
    const capture = new AudioWorkletNode(context, "capture", { numberOfOutputs: 0 });
    capture.port.onmessage = ({ data }) => sendVoice(box.status.muted && isSpeaking(box.status) ? data.fill(0) : data);
    context.createMediaStreamSource(stream).connect(capture);
    stream.getTracks()[0].onended = () => setMicrophone(false);
    microphone = { stream, context };
  }
  sessionStorage.microphone = isOn ? "on" : ""; // a reload must not take a respeaker off the air
  wish({ microphone: isOn });
}

export const decode = (wav) => speakers().decodeAudioData(wav);

export function play(buffer, from = 0, seconds = undefined) {
  playing?.stop();
  playing = new AudioBufferSourceNode(speakers(), { buffer });
  playing.connect(output.destination);
  output.resume();
  playing.start(0, Math.max(from, 0), seconds);
}

follow("programme", ({ data }) => {
  const samples = Float32Array.from(new Int16Array(data), (sample) => sample / 32768);
  const buffer = new AudioBuffer({ length: samples.length, sampleRate: RATE });
  buffer.copyToChannel(samples, 0);
  const now = speakers().currentTime;
  if (programmeTo > now + 4 * LEAD_S) return;
  if (programmeTo < now) programmeTo = now + LEAD_S;
  const source = new AudioBufferSourceNode(output, { buffer });
  source.connect(output.destination);
  source.start(programmeTo);
  programmeTo += buffer.duration;
});
