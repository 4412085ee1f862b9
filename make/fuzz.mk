.PHONY: fuzz

FUZZ ?= picture filter
FUZZ_SECONDS ?= 600
FUZZ_DIR := $(BUILD)/fuzz
# Prints the first clang that has libFuzzer and the sanitizers' libraries, or fails.
FUZZ_CLANG = (for clang in $(CLANG) clang++ $$(ls -r /usr/bin/clang++-[0-9]* 2>/dev/null); do \
  echo 'extern "C" int LLVMFuzzerTestOneInput() { return 0; }' | \
  $$clang -x c++ -std=c++23 -fsanitize=fuzzer,address,undefined -o $(FUZZ_DIR)/probe - 2>/dev/null && \
  echo $$clang && exit; done; false)

fuzz: ## fuzz the picture and filter parsers under ASan and UBSan (FUZZ=, FUZZ_SECONDS=)
	@$(NEED) $(PACKAGES)
	@mkdir -p $(FUZZ_DIR)
	@for package in clang libclang-rt-dev; do $(FUZZ_CLANG) >/dev/null || $(NEED) $$package; done
	@clang=$$( $(FUZZ_CLANG) ) || { echo "No clang with libFuzzer was found; name one with CLANG=" >&2; exit 1; }; \
	  cmake -S tests/bmp/fuzz -B $(FUZZ_DIR) -G Ninja --log-level=NOTICE -DCMAKE_CXX_COMPILER=$$clang
	@cmake --build $(FUZZ_DIR) -j $(JOBS)
	cd $(FUZZ_DIR) && ./seeds && for parser in $(FUZZ); do \
	  ./$$parser $$parser-corpus -max_total_time=$(FUZZ_SECONDS) -max_len=4096 -timeout=10 -malloc_limit_mb=256 \
	    -verbosity=0 -print_funcs=0 -print_final_stats=1 || exit 1; done
