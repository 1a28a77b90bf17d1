from queue import SimpleQueue
from threading import Thread

jobs, results = SimpleQueue(), SimpleQueue()


def work():
    for n in iter(jobs.get, None):
        results.put(n % 7)
    results.put(None)


def feed():
    for i in [*range(2_000_000), None, None]:
        jobs.put(i)


for target in (work, work, feed):
    Thread(target=target).start()
print(sum(sum(iter(results.get, None)) for _ in range(2)))
