# What do slip, flight and bounces cost? It is bench_ball.yaml with a free ball.
model: ball
parameters:
  contact: free
  street_amplitude: {from: 0, to: 0.5, count: 8}
  street_frequency: {from: 0.05, to: 0.4, count: 8}
  ball_radius: {from: 0.5, to: 2, count: 4}
  shake_acceleration: {from: 0, to: 1, count: 64}
