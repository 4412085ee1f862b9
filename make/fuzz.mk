.PHONY: fuzz

FUZZ ?= picture filter
FUZZ_SECONDS ?= 600
FUZZ_DIR := $(BUILD)/fuzz
CLANG ?= clang++-$(LLVM)

fuzz: ## fuzz the picture and filter parsers under ASan and UBSan (FUZZ=, FUZZ_SECONDS=, CLANG=)
	@$(NEED) $(PACKAGES) $(if $(filter file,$(origin CLANG)),clang-$(LLVM) libclang-rt-$(LLVM)-dev)
	@cmake -S tests/bmp/fuzz -B $(FUZZ_DIR) -G Ninja --log-level=NOTICE -DCMAKE_CXX_COMPILER=$(CLANG)
	@cmake --build $(FUZZ_DIR) -j $(JOBS)
	cd $(FUZZ_DIR) && ./seeds && for parser in $(FUZZ); do \
	  ./$$parser $$parser-corpus -max_total_time=$(FUZZ_SECONDS) -max_len=4096 -timeout=10 -malloc_limit_mb=256 \
	    -verbosity=0 -print_funcs=0 -print_final_stats=1 || exit 1; done
