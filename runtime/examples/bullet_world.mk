# The example that answers the world's callbacks from Bullet, and its test. See bullet.mk.

SENSES_OBJECTS := $(addprefix $(BUILD)/obj/runtime/examples/bullet/,queries.o senses.o) $(BULLET_OBJECTS)
queries_FLAGS := $(BULLET_FLAGS)
world_bullet_test_LIBS := $(BULLET_LIBS)
magnet_LIBS := $(BULLET_LIBS)

test-engines: example-magnet test-world_bullet

$(BUILD)/tests/world_bullet_test: $(SENSES_OBJECTS)

$(BUILD)/examples/magnet: $(BUILD)/obj/runtime/examples/bullet/magnet.o $(SENSES_OBJECTS) $(BUILD)/libtenon.a
	$(link) -lm
