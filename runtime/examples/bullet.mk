# make deps test-engines   the Bullet example and its test. They need C++, so `test` leaves them out.

ENGINE_PACKAGES := libbullet-dev
PACKAGES += $(if $(filter test-engines,$(MAKECMDGOALS)),$(ENGINE_PACKAGES))
LINT_PACKAGES += $(ENGINE_PACKAGES)

BULLET_FLAGS := -isystem /usr/include/bullet
BULLET_LIBS := -lBulletDynamics -lBulletCollision -lLinearMath -lstdc++
BULLET_OBJECTS := $(addprefix $(BUILD)/obj/runtime/examples/bullet/,physics.o handoff.o)
physics_FLAGS := $(BULLET_FLAGS)
shape_bullet_test_FLAGS := $(BULLET_FLAGS)
shape_bullet_test_LIBS := $(BULLET_LIBS)
drop_LIBS := $(BULLET_LIBS)

.PHONY: test-engines
test-engines: example-drop test-shape_bullet

$(BUILD)/tests/shape_bullet_test: $(BULLET_OBJECTS)

$(BUILD)/examples/drop: $(BUILD)/obj/runtime/examples/bullet/drop.o $(BULLET_OBJECTS) $(BUILD)/libtenon.a
	$(link) -lm

$(BUILD)/obj/%.o: %.cpp | $(AFTER_DEPS)
	$(call step,CXX) $(CXX) $(CXX_FLAGS) $(TOOL_FLAGS) $(call get_file_setting,$<,FLAGS) \
		$(CFLAGS) -MMD -MP -c $< -o $@
