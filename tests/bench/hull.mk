BENCH_PACKAGES += libbullet-dev
bullet_peer_FLAGS := -isystem /usr/include/bullet
hull_bench_LIBS := -lBulletCollision -lLinearMath

$(BUILD)/bench/hull_bench: $(BUILD)/obj/tests/bench/bullet_peer.o $(BUILD)/obj/tests/support/clouds.o
