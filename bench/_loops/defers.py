from threading import Lock


class Account:
    def __init__(self):
        self.lock, self.balance = Lock(), 0

    def add(self, n):
        with self.lock:
            try:
                self.balance += n
                return self.balance
            except Exception:
                return -1


account, last = Account(), 0
for i in range(20_000_000):
    last = account.add(i % 5)
print(last)
