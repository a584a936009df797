# An ordinary Makefile. Compare:
#   make clean demo && time ./demo
#   make clean demo CC="polyloop cc gcc" && time ./demo
CFLAGS = -O2 -Wall -ffp-contract=off
CPPFLAGS = -MMD -MP

demo: main.o matrix.o
	$(CC) $(CFLAGS) $^ -o $@

clean:
	rm -f demo *.o *.d

.PHONY: clean
-include main.d matrix.d
