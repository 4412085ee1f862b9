.PHONY: bench bench-gpu bench-cpu bench-pipeline bench-growth

BENCH_VENV := $(BUILD)/bench-venv
WHOLE_PROCESS = $(PYTHON) bench/pipeline/whole_process.py --bin $(BIN)

## Benchmark
bench: bench-gpu bench-cpu ## time the labs beside their peers, and redraw the tables in docs/

bench-gpu: configure ## the GPU part of that; needs a GPU and NPP
	@if nvidia-smi -L >/dev/null 2>&1; then \
	  $(COMPILE) --target bmplab-bench && $(BIN)/bmplab-bench -o reports/benchmarks-gpu.json && \
	  $(BIN)/bmplab-bench --untuned $$(date +%Y%m%d) -o reports/benchmarks-gpu-untuned.json && \
	  $(PYTHON) bench/publish.py; \
	else echo "No GPU: the GPU benchmarks are skipped."; fi

# pixelsort imports a module that Pillow 11 dropped. Where pip cannot install a peer, the benchmark names and skips it.
bench-cpu: configure ## time the CPU paths beside OpenCV, libvips, ImageMagick and pixelsort (ONLY=gray picks jobs)
	@$(NEED) python3-venv libvips-tools imagemagick
	@$(COMPILE) --target bmplab-cpu-kernels bmplab-image bmplab-gray bmplab-conv bmplab-sort
	@test -x $(BENCH_VENV)/bin/pip || $(PYTHON) -m venv $(BENCH_VENV)
	@$(BENCH_VENV)/bin/pip install -q numpy pillow
	-@$(BENCH_VENV)/bin/pip install -q 'opencv-python-headless>=4.13'
	-@$(BENCH_VENV)/bin/pip install -q pixelsort 'pillow<11'
	@$(BENCH_VENV)/bin/python -B -m bench.cpu --build $(BUILD) $(if $(ONLY),--only '$(ONLY)',--reports reports)
	@$(BENCH_VENV)/bin/python -B -m bench.cpu.table

bench-pipeline: configure ## on a GPU: the pinned pipeline beside plain copies, and --device auto beside both devices
	@$(COMPILE) --target bmplab-bench-pipeline bmplab-image $(LABS:%=bmplab-%)
	@$(BIN)/bmplab-bench-pipeline && echo && $(WHOLE_PROCESS) auto

bench-growth: configure ## time and memory at ten times the pixels, and at ten times the files
	@$(COMPILE) --target bmplab-image $(LABS:%=bmplab-%)
	@$(WHOLE_PROCESS) growth
