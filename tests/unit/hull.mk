PACKAGES += libqhull-dev
hull_test_LIBS := -lqhull_r
