BENCH_PACKAGES += libbullet-dev
shape_bench_LIBS := -lBulletCollision -lLinearMath

$(BUILD)/bench/shape_bench: $(BUILD)/obj/tests/bench/bullet_peer.o $(BUILD)/obj/tests/support/clouds.o
