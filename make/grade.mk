.PHONY: grader grade handout gradescope

EXERCISES := $(notdir $(patsubst %/exercise.cpp,%,$(wildcard lab/exercises/*/exercise.cpp)))
GRADE_FLAGS ?=
# Typed paths reach the shell through the environment, where spaces and quotes in them are only text.
export SUBMISSION RUBRIC

GRADE_NEEDS_LAB = $(if $(and $(filter 1,$(words $(LAB))),$(filter $(LAB),$(EXERCISES))),, \
  $(error give LAB= one of: $(EXERCISES)))
# Students' copies have no model solutions.
GRADE_DEFAULT = $(firstword $(wildcard lab/exercises/$(1)/solutions/fast.cu) lab/exercises/$(1)/starter.cu)
# $(call GRADE_COPY,FOLDER,PATHS) puts the paths, less the model solutions, in FOLDER/bmplab.
GRADE_COPY = rm -rf $(1) && mkdir -p $(1)/bmplab && \
  tar -c --exclude=solutions --exclude=__pycache__ $(wildcard $(2)) | tar -x -C $(1)/bmplab
GRADE_ZIP = mkdir -p $(OUT_DIR) && (cd $(1) && zip -qr - .) >$(OUT_DIR)/$(2) && rm -rf $(1) && \
  echo "Wrote $(OUT_DIR)/$(2)"

grader: configure
	@$(COMPILE) --target bmplab-grade

## Teach
grade: grader ## grade SUBMISSION=file.cu for LAB=, or else the model solutions (RUBRIC=, GRADE_FLAGS=)
	$(if $(LAB)$(SUBMISSION),$(GRADE_NEEDS_LAB))
	@status=0; $(foreach lab,$(or $(LAB),$(EXERCISES)), \
	  $(BIN)/bmplab-grade $(lab) "$${SUBMISSION:-$(call GRADE_DEFAULT,$(lab))}" $${RUBRIC:+--rubric "$$RUBRIC"} \
	    --pictures $(OUT_DIR)/grade $(GRADE_FLAGS) || status=1; echo;) exit $$status

handout: ## pack what students get, without the model solutions
	@$(NEED) zip
	@$(call GRADE_COPY,$(BUILD)/handout,README.md CHANGELOG.md LICENSE Makefile CMakeLists.txt environment.yml \
	  cmake docs lab make scripts)
	@$(call GRADE_ZIP,$(BUILD)/handout,bmplab-handout.zip)

gradescope: ## pack the Gradescope autograder of LAB=, with RUBRIC=file if given
	$(GRADE_NEEDS_LAB)
	@$(NEED) zip
	@$(call GRADE_COPY,$(BUILD)/gradescope,LICENSE* CMakeLists.txt cmake/DeviceCode.cmake cmake/Emulator.cmake \
	  cmake/Simd.cmake environment.yml scripts/packages.sh lab/bmp lab/drivers/CMakeLists.txt lab/drivers/cli \
	  lab/drivers/shared lab/emulator lab/grader lab/runtime lab/kernels/*.* lab/kernels/$(LAB) lab/exercises/$(LAB))
	@cp lab/grader/gradescope/* $(BUILD)/gradescope
	@cp -- "$${RUBRIC:-lab/exercises/$(LAB)/rubric.ini}" $(BUILD)/gradescope/rubric.ini
	@echo $(LAB) >$(BUILD)/gradescope/lab.txt
	@$(call GRADE_ZIP,$(BUILD)/gradescope,gradescope-$(LAB).zip)
