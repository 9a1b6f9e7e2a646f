// One small product with integer inputs, so that every order of summation gives exactly the same.
#pragma once

#include <cmath>
#include <cstdio>
#include <vector>

namespace rocm_doctor::sim {

// Row-major: A is m x k, B is k x n, and C, which starts as NaN, is m x n.
template <typename Input, typename Output = Input>
struct Product {
  Product(unsigned rows, unsigned columns, unsigned depth)
      : m(rows), n(columns), k(depth), a(size_t{m} * k), b(size_t{k} * n), c(size_t{m} * n, NAN)
  {
    unsigned state = 1;
    for (std::vector<Input>* matrix : {&a, &b}) {
      for (Input& value : *matrix) {
        state = (state * 1103515245) + 12345;
        value = static_cast<Input>(static_cast<int>((state >> 16) % 7) - 3);
      }
    }
  }

  // Prints "NAME: N wrong", and says whether N is 0.
  bool check(const char* name) const
  {
    const std::vector<double> left(a.begin(), a.end());
    const std::vector<double> right(b.begin(), b.end());
    unsigned wrong = 0;
    for (size_t place = 0; place < c.size(); ++place) {
      double sum = 0;
      for (size_t step = 0; step < k; ++step) {
        sum += left[(place / n * k) + step] * right[(step * n) + (place % n)];
      }
      wrong += static_cast<double>(c[place]) == sum ? 0 : 1;
    }
    std::printf("%s: %u wrong\n", name, wrong);
    return wrong == 0;
  }

  unsigned m;
  unsigned n;
  unsigned k;
  std::vector<Input> a;
  std::vector<Input> b;
  std::vector<Output> c;
};

template <typename T>
size_t bytes_in(const std::vector<T>& values)
{
  return values.size() * sizeof(T);
}

} // namespace rocm_doctor::sim
