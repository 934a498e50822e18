// Posts the microphone's samples as 16-bit integers, 40 ms at a time.
registerProcessor("capture", class extends AudioWorkletProcessor {
  block = new Int16Array(640);
  count = 0;

  process([[samples = []]]) {
    for (const sample of samples) {
      this.block[this.count++] = Math.max(-1, Math.min(1, sample)) * 32767;
      if (this.count === this.block.length) {
        this.port.postMessage(this.block.slice());
        this.count = 0;
      }
    }
    return true;
  }
});
